// PSD, by AM dependency parsing.
local parts = import 'parts.libsonnet';

parts.everyday('psd', epochs=6) + parts.am
