// EDS by AM dependency parsing, with Saarland's BiLSTM and hyperparameters, and no pretrained model.
(import 'eds_bilstm.jsonnet') + (import 'parts.libsonnet').am + {
  model+: { supertagger: { hidden_dim: 1024, dropout: 0.4 }, edge_model: { hidden_dim: 300 } },
}
