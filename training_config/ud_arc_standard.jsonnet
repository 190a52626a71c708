// Projective dependency trees, built from the bottom up.
(import 'parts.libsonnet').everyday('ud', { system: 'arc_standard' }, epochs=4)
