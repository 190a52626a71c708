// Enhanced Universal Dependencies, by HIT-SCIR's transition system.
(import 'parts.libsonnet').everyday('enhanced_ud', { system: 'list_arc_eager' }, epochs=4)
