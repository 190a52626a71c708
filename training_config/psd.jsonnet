// PSD, by HIT-SCIR's transition system.
(import 'parts.libsonnet').everyday('psd', { system: 'list_arc_eager' }, epochs=6)
