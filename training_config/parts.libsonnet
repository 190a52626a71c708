// The parts that configs choose among. docs/training.md explains their options.
{
  // Beside this folder, in a checkout and in an installed package alike.
  local folder = std.substr(std.thisFile, 0, std.length(std.thisFile) - std.length('parts.libsonnet')),
  local fixtures = folder + '../fixtures/',

  minilm: 'sentence-transformers/all-MiniLM-L6-v2',
  bert: 'google-bert/bert-base-cased',

  // Words: each gives the reader's `indexers`, the vocabulary's `min_count`, and the model's
  // `embedders` and `contextualizer`.

  transformer(name, indexer={}, embedder={}): {
    indexers: { pieces: { type: 'mrp_word_pieces', model_name: name } + indexer },
    embedders: { pieces: { type: 'mrp_transformer', model_name: name } + embedder },
    contextualizer: null,
    min_count: {},
  },

  // Case and suffix, which an uncased encoder lacks, and a BiLSTM that mixes them in.
  with_spelling: {
    indexers+: {
      [feature]: { type: 'mrp_word_feature', feature: feature }
      for feature in ['shape', 'suffix']
    },
    embedders+: {
      [feature]: { type: 'embedding', vocab_namespace: feature, embedding_dim: 32 }
      for feature in ['shape', 'suffix']
    },
    contextualizer: { type: 'mrp_residual_bilstm', hidden_size: 160 },
    // Rarer values train the embedding for unknown ones.
    min_count: { shape: 10, suffix: 5 },
  },

  // Training: each gives the `data_loader` and the `trainer`.

  local encoder_parameters = ['token_embedder_pieces\\.encoder\\.'],

  // Few epochs at high rates, for small machines.
  quick_training: {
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
        parameter_groups: [[encoder_parameters, { lr: 2e-4 }]],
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

  // A whole config. It trains on the fixtures until `--overrides` names other data.
  parser(framework, words, model, training, transitions={}): training {
    train_data_path: fixtures + framework + '/train.mrp',
    validation_data_path: fixtures + framework + '/dev.mrp',
    dataset_reader: { type: 'mrp_graphs', framework: framework, token_indexers: words.indexers },
    vocabulary: { type: 'mrp_inventory', min_count: words.min_count } + transitions,
    datasets_for_vocab_creation: ['train'],
    model: {
      type: 'mrp_parser',
      embedder: { token_embedders: words.embedders },
      contextualizer: words.contextualizer,
      action_scorer: {},
      tagger: {},
      metrics: ['mrp', 'edm'],
    } + model,
    // Without a sampler, so that `allennlp evaluate --batch-size` works.
    validation_data_loader: { batch_size: 128 },
    trainer+: { validation_metric: '+mrp_f1', checkpointer: { keep_most_recent_by_count: 1 } },
  },
}
