"""What `allennlp train` needs beyond the model: its folder, its trainer and fine-tuning."""
