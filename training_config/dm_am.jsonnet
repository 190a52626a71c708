// DM, by AM dependency parsing.
local parts = import 'parts.libsonnet';

parts.everyday('dm', epochs=6) + parts.am
