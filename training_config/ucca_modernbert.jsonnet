// UCCA on ModernBERT, which makes other mistakes than RoBERTa and so suits an ensemble with it.
(import 'ucca.jsonnet') + {
  encoder_name:: 'answerdotai/ModernBERT-base',
  local encoder = { model_name: $.encoder_name },
  // Only its last layer is normalized.
  model+: { embedder+: { token_embedders+: { pieces+: encoder { layer_mix: false } } } },
}
