// UCCA on ModernBERT-large, for the most accurate ensemble. Its lowest layers are frozen, for speed.
local encoder = { model_name: 'answerdotai/ModernBERT-large' };

(import 'ucca_modernbert.jsonnet') + {
  encoder_rate:: 7e-5,
  dataset_reader+: { token_indexers+: { pieces+: encoder } },
  model+: { embedder+: { token_embedders+: { pieces+: encoder } } },
  trainer+: { num_epochs: 7, no_grad: ['\\.encoder\\.(embeddings|layers\\.[0-7])\\.'] },
}
