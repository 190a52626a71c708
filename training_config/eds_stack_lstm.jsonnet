// The everyday EDS parser: stack LSTMs on MiniLM.
local parts = import 'parts.libsonnet';

parts.parser(
  framework='eds',
  words=parts.transformer(
    parts.minilm, embedder={ layer_mix: true, train_embeddings: false, dropout: 0 }
  ) + parts.with_spelling,
  model={ state_encoder: { type: 'stack_lstm', highway: true }, dropout: 0.05 },
  transitions={ macros: 60 },
  training=parts.quick_training,
)
