// The model that comes with the package: the everyday parser, trained for longer and on untidy text.
(import 'eds_stack_lstm.jsonnet') + {
  data_loader+: {
    type: 'mrp_varied',
    lower_case: 0.15,
    no_final_stop: 0.15,
    batch_sampler+: { max_pieces: 720 },
  },
  model+: { dropout: 0.1 },
  trainer+: { num_epochs: 6 },
}
