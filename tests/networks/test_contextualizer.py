import torch

from mrp_parser.networks.contextualizer import ResidualBiLstm


def test_it_is_a_bilstm_that_ignores_padding():
    torch.manual_seed(0)
    ours, lstm = ResidualBiLstm(3, 2), torch.nn.LSTM(3, 2, bidirectional=True)
    weights = [*ours.rightward.parameters(), *ours.leftward.parameters()]
    lstm.load_state_dict(dict(zip(lstm.state_dict(), weights, strict=True)))
    inputs, lengths = torch.randn(3, 5, 3), torch.tensor([2, 5, 1])
    outputs = ours(inputs, torch.arange(5) < lengths[:, None])
    for words, found, length in zip(inputs, outputs, lengths, strict=True):
        expected = ours.norm(lstm(words[:length])[0] + ours.shortcut(words[:length]))
        torch.testing.assert_close(found[:length], expected)
