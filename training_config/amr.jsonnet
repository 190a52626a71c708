// AMR, by HIT-SCIR's transition system.
(import 'parts.libsonnet').everyday('amr', epochs=12)
