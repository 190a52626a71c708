// HIT-SCIR's EDS parser (Che et al. 2019). docs/hit-scir.md lists the differences.
local parts = import 'parts.libsonnet';

parts.parser(
  framework='eds',
  words=parts.transformer(parts.bert, indexer={ pooling: 'last' }, embedder={ layer_mix: true }),
  model={
    dropout: 0.2,
    state_encoder: {
      type: 'stack_lstm',
      hidden_dim: 300,
      num_layers: 2,
      highway: true,
      composition: true,
      dropout: 0.2,
    },
    action_scorer: { hidden_dim: 300, num_layers: 1, activation: 'tanh', state_features: false },
  },
  training=parts.hit_scir_training,
)
