// Projective dependency trees, with each arc added as early as possible.
(import 'parts.libsonnet').everyday('ud', { system: 'arc_eager' }, epochs=4)
