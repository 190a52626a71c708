// UCCA, by AM dependency parsing.
local parts = import 'parts.libsonnet';

parts.everyday('ucca', epochs=12) + parts.am
