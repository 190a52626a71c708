// The everyday EDS parser: stack LSTMs on MiniLM.
(import 'parts.libsonnet').everyday('eds', { macros: 60 })
