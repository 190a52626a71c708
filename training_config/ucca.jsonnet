// UCCA, by HIT-SCIR's transition system.
(import 'parts.libsonnet').everyday('ucca', { macros: 40 }, epochs=10)
