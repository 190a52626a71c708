// The everyday EDS parser, with a stack-transformer in place of the stack LSTMs.
(import 'eds_stack_lstm.jsonnet') + { model+: { state_encoder: { type: 'stack_transformer' } } }
