// UCCA, by HIT-SCIR's transition system. Its treebanks are small, so it takes a larger encoder.
local parts = import 'parts.libsonnet';

parts.everyday('ucca', { macros: 40 }, epochs=6, encoder=parts.roberta) + {
  encoder_rate:: 1e-4,
  model+: {
    embedder+: { token_embedders+: { pieces+: { dropout: 0.1, masking: 0.1 } } },
    dropout: 0.2,
    precision: 'float32',
    reranker: { weight: 0.5 },
    beam: 16,
  },
}
