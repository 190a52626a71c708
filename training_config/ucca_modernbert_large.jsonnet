// UCCA on ModernBERT-large, for the most accurate ensemble. Its lowest layers are frozen, for speed.
(import 'ucca_modernbert.jsonnet') + {
  encoder_name:: 'answerdotai/ModernBERT-large',
  encoder_rate:: 7e-5,
  trainer+: { num_epochs: 7, no_grad: ['\\.encoder\\.(embeddings|layers\\.[0-7])\\.'] },
}
