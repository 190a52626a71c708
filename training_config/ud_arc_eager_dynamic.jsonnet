// Arc-eager with a dynamic oracle, which also trains on its own mistakes.
(import 'parts.libsonnet').everyday('ud', { system: 'arc_eager_dynamic' }, epochs=4)
