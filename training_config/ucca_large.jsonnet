// UCCA on RoBERTa-large. It needs a GPU, or a processor with bfloat16 instructions.
local encoder = { model_name: 'FacebookAI/roberta-large' };

(import 'ucca.jsonnet') + {
  encoder_rate:: 5e-5,
  dataset_reader+: { token_indexers+: { pieces+: encoder } },
  model+: { embedder+: { token_embedders+: { pieces+: encoder } }, precision: 'bfloat16' },
  trainer+: {
    num_epochs: 13,
    // The lowest third stays as it is, which saves a fifth of the time.
    no_grad: ['\\.encoder\\.embeddings\\.', '\\.encoder\\.layer\\.[0-7]\\.'],
  },
}
