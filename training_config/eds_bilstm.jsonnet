// EDS without a pretrained model, with the Saarland system's encoder and hyperparameters.
local parts = import 'parts.libsonnet';

parts.parser(
  framework='eds',
  words=parts.bilstm,
  model={
    dropout: 0.3,
    state_encoder: { type: 'stack_lstm', highway: true },
    action_scorer: { hidden_dim: 300, num_layers: 1, activation: 'tanh' },
    tagger: { hidden_dim: 1024, activation: 'tanh', dropout: 0.4 },
  },
  training=parts.saarland_training,
)
