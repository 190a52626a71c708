// AMR, by AM dependency parsing.
local parts = import 'parts.libsonnet';

parts.everyday('amr', epochs=12) + parts.am
