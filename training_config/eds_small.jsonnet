// The fastest model that comes with the package: two layers of the encoder, and narrow heads.
(import 'eds_default.jsonnet') + {
  model+: {
    embedder+: { token_embedders+: { pieces+: { layers: 2 } } },
    contextualizer+: { hidden_size: 128 },
    supertagger: { hidden_dim: 256 },
    arc_scorer: { hidden_dim: 192 },
    span_scorer: { hidden_dim: 128 },
    tagger: { hidden_dim: 128 },
    beam: 1,
  },
  encoder_rate:: 4e-4,
  trainer+: { num_epochs: 8 },
}
