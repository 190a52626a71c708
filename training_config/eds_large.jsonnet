// The most accurate model that comes with the package: the default one, on twice the layers.
local encoder = { model_name: 'sentence-transformers/all-MiniLM-L12-v2' };

(import 'eds_default.jsonnet') + {
  model+: { embedder+: { token_embedders+: { pieces+: encoder + { masking: 0.05 } } } },
  encoder_rate:: 1.5e-4,
}
