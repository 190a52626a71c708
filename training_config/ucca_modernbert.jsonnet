// UCCA on ModernBERT, which makes other mistakes than RoBERTa and so suits an ensemble with it.
local encoder = { model_name: 'answerdotai/ModernBERT-base' };

(import 'ucca.jsonnet') + {
  dataset_reader+: { token_indexers+: { pieces+: encoder } },
  // Only its last layer is normalized.
  model+: { embedder+: { token_embedders+: { pieces+: encoder { layer_mix: false } } } },
}
