// The parts that configs choose among. docs/configs.md explains their options.
{
  // Beside this folder, in a checkout and in an installed package alike.
  local folder = std.substr(std.thisFile, 0, std.length(std.thisFile) - std.length('parts.libsonnet')),
  local fixtures = folder + '../fixtures/',

  minilm: 'sentence-transformers/all-MiniLM-L6-v2',
  bert: 'google-bert/bert-base-cased',
  roberta: 'FacebookAI/roberta-base',

  // Words: each gives the reader's `indexers`, the vocabulary's `min_count`, and the model's
  // `embedders` and `contextualizer`.

  // The indexer takes the embedder's `model_name`.
  transformer(name, indexer={}, embedder={}): {
    indexers: { pieces: { type: 'mrp_word_pieces' } + indexer },
    embedders: { pieces: { type: 'mrp_transformer', model_name: name } + embedder },
    contextualizer: null,
    min_count: {},
  },

  local features(widths) = {
    indexers: { [name]: { type: 'mrp_word_feature', feature: name } for name in std.objectFields(widths) },
    embedders: {
      [name]: { type: 'embedding', vocab_namespace: name, embedding_dim: widths[name] }
      for name in std.objectFields(widths)
    },
  },

  // Case and suffix, which an uncased encoder lacks, and a BiLSTM that mixes them in.
  with_spelling: {
    local widths = { shape: 32, suffix: 32 },
    indexers+: features(widths).indexers,
    embedders+: features(widths).embedders,
    contextualizer: { type: 'mrp_residual_bilstm', hidden_size: 160 },
    // Rarer values train the embedding for unknown ones.
    min_count: { shape: 10, suffix: 5 },
  },

  // The Saarland system's encoder (Donatelli et al. 2019), which needs no pretrained model.
  // Suffix and shape stand in for its named entities, and for tags where no companion has any.
  bilstm: {
    local widths = { lemma: 64, pos: 32, suffix: 32, shape: 16 },
    indexers: features(widths).indexers,
    embedders: features(widths).embedders,
    contextualizer: {
      type: 'stacked_bidirectional_lstm',
      hidden_size: 256,
      num_layers: 2,
      layer_dropout_probability: 0.3,
      recurrent_dropout_probability: 0.4,
    },
    min_count: { lemma: 7, shape: 10, suffix: 5 },
  },

  // Training: each gives the `data_loader` and the `trainer`.

  // In an ensemble, the second model's key is `pieces_2`.
  local encoder_parameters = ['token_embedder_pieces(_\\d+)?\\.encoder\\.'],

  // Few epochs at high rates, for small machines.
  quick_training: {
    encoder_rate:: 2e-4,
    local encoder_rate = self.encoder_rate,
    data_loader: {
      batch_sampler: { type: 'mrp_pieces', max_pieces: 480 },
    },
    trainer: {
      num_epochs: 2,
      optimizer: {
        type: 'adamw',
        lr: 2e-3,
        betas: [0.9, 0.98],
        weight_decay: 0.01,
        fused: true,
        parameter_groups: [[encoder_parameters, { lr: encoder_rate }]],
      },
      learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.05, ratio: 100 },
      grad_norm: 1,
    },
  },

  // Che et al. (2019). The first epoch leaves the encoder frozen.
  hit_scir_training: {
    data_loader: { batch_sampler: { type: 'bucket', batch_size: 4, sorting_keys: ['words'] } },
    trainer: {
      num_epochs: 50,
      optimizer: {
        type: 'adam',
        lr: 1e-3,
        betas: [0.9, 0.999],
        fused: true,
        parameter_groups: [[encoder_parameters, { lr: 5e-5 }], [['^(?!.*' + encoder_parameters[0] + ')'], {}]],
      },
      learning_rate_scheduler: {
        type: 'slanted_triangular',
        num_steps_per_epoch: 1000,
        cut_frac: 0.1,
        ratio: 32,
        gradual_unfreezing: true,
      },
      grad_norm: 5,
      grad_clipping: 5,
    },
  },

  // Donatelli et al. (2019).
  saarland_training: {
    data_loader: { batch_sampler: { type: 'bucket', batch_size: 64, sorting_keys: ['words'] } },
    trainer: { num_epochs: 45, patience: 15, optimizer: { type: 'adam', lr: 1e-3, fused: true } },
  },

  // For each framework: its fixtures, its metrics, and the figure that picks the best epoch.
  local frameworks = {
    eds: { data: 'eds/%s.mrp', metrics: ['mrp', 'edm'], best: 'mrp_f1' },
    dm: { data: 'dm/%s.sdp', metrics: ['mrp', 'sdp'], best: 'mrp_f1' },
    psd: { data: 'psd/%s.sdp', metrics: ['mrp', 'sdp'], best: 'mrp_f1' },
    ucca: { data: 'ucca/%s.mrp', metrics: ['ucca', 'ucca_children'], best: 'ucca_f1' },
    amr: { data: 'amr/%s.amr', metrics: ['smatch'], best: 'smatch_f1' },
    ud: { data: 'ud/%s.conllu', metrics: ['las'], best: 'las_f1' },
    enhanced_ud: self.ud { best: 'las_enhanced_f1' },
  },

  // Stack LSTMs, by default on MiniLM.
  everyday(framework, transitions={}, epochs=2, encoder=self.minilm): self.parser(
    framework,
    words=self.transformer(
      encoder, embedder={ layer_mix: true, train_embeddings: false, dropout: 0 }
    ) + self.with_spelling,
    model={ state_encoder: { type: 'stack_lstm', highway: true }, dropout: 0.05, precision: 'int8' },
    training=self.quick_training { trainer+: { num_epochs: epochs } },
    transitions=transitions,
  ),

  // Add this to a config for a parser without steps, in place of its transition system.
  biaffine: {
    vocabulary+: { system: 'biaffine', macros:: null },
    model+: { state_encoder:: null, action_scorer:: null, supertagger: {}, arc_scorer: {}, span_scorer: {} },
  },

  // Add this for a transducer, which writes the graph from the top down.
  text_to_graph: {
    vocabulary+: { system: 'text_to_graph', macros:: null },
    model+: { state_encoder:: null, action_scorer:: null, step_encoder: {}, labeller: {}, span_scorer: {} },
  },

  // Add this for Saarland's AM dependency parser.
  am: {
    vocabulary+: { system: 'am', macros:: null },
    model+: { state_encoder:: null, action_scorer:: null, supertagger: {}, edge_model: {}, span_scorer: {} },
  },

  // A whole config. It trains on the fixtures until `--overrides` names other data.
  parser(framework, words, model, training, transitions={}): training {
    train_data_path: fixtures + frameworks[framework].data % 'train',
    validation_data_path: fixtures + frameworks[framework].data % 'dev',
    dataset_reader: { type: 'mrp_graphs', framework: framework, token_indexers: words.indexers },
    vocabulary: { type: 'mrp_inventory', min_count: words.min_count } + transitions,
    datasets_for_vocab_creation: ['train'],
    model: {
      type: 'mrp_parser',
      embedder: { token_embedders: words.embedders },
      contextualizer: words.contextualizer,
      action_scorer: {},
      tagger: {},
      metrics: frameworks[framework].metrics,
    } + model,
    // Without a sampler, so that `allennlp evaluate --batch-size` works.
    validation_data_loader: { batch_size: 128 },
    trainer+: {
      validation_metric: '+' + frameworks[framework].best,
      checkpointer: { keep_most_recent_by_count: 1 },
    },
  },
}
