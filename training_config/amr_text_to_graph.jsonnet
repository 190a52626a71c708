// AMR, by a transducer, after Hitachi.
local parts = import 'parts.libsonnet';

parts.everyday('amr', epochs=12) + parts.text_to_graph
