// The everyday EDS parser: stack LSTMs on MiniLM.
local parts = import 'parts.libsonnet';

parts.parser(
  framework='eds',
  words=parts.transformer(parts.minilm, embedder={ train_embeddings: false, dropout: 0 })
        + parts.with_spelling,
  model={ state_encoder: { type: 'stack_lstm' }, dropout: 0.1 },
  training=parts.quick_training,
)
