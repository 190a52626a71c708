// UCCA, by HIT-SCIR's transition system. Its treebanks are small, so it takes a larger encoder.
local parts = import 'parts.libsonnet';

parts.everyday('ucca', { macros: 40 }, epochs=12, encoder=parts.roberta) + {
  encoder_rate:: 6e-5,
  model+: { dropout: 0.2, precision: 'float32', reranker: {}, beam: 8 },
}
