// Dependency trees whose arcs may cross.
(import 'parts.libsonnet').everyday('ud', { system: 'swap' }, epochs=4)
