// DM, by HIT-SCIR's transition system.
(import 'parts.libsonnet').everyday('dm', { system: 'list_arc_eager' }, epochs=6)
