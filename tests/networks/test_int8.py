import copy
from types import SimpleNamespace

import pytest
import torch

from mrp_parser.networks import int8

pytestmark = pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"),
    reason="needs an x86 processor with AVX2",
)


@pytest.fixture(params=[True, False], ids=["bias", "no bias"])
def layers(request):
    torch.manual_seed(0)
    plain = torch.nn.Linear(64, 48, bias=request.param).eval()
    int8.use_int8(fast := copy.deepcopy(plain))
    return plain, fast


@torch.no_grad()
def error(plain, fast, inputs):
    return ((fast(inputs) - plain(inputs)).norm(dim=-1) / plain(inputs).norm(dim=-1)).max()


def test_rows_of_any_size_are_close_to_float32(layers):
    inputs = torch.randn(2, 3, 64) * torch.tensor([[1e-3], [1], [1e4]])
    assert 0 < error(*layers, inputs) < 0.03


def test_the_largest_products_do_not_overflow(layers):
    for layer in layers:
        torch.nn.init.ones_(layer.weight)
    assert error(*layers, torch.tensor([[1.0], [-1.0]]).expand(2, 64).contiguous()) < 1e-5


@torch.no_grad()
def test_a_row_does_not_feel_the_others(layers):
    plain, fast = layers
    inputs = torch.randn(3, 64) * torch.tensor([[1], [1e6], [0]])
    assert torch.equal(fast(inputs)[:1], fast(inputs[:1]))
    assert torch.equal(fast(inputs)[2], plain(inputs)[2])


def test_new_weights_and_copies_are_used(layers):
    plain, fast = layers
    inputs = torch.randn(3, 64)
    error(plain, fast, inputs)
    plain.reset_parameters()
    fast.load_state_dict(plain.state_dict())
    assert error(plain, fast, inputs) < 0.03
    assert error(plain, copy.deepcopy(fast), inputs) < 0.03
    for layer in layers:
        layer.train().weight.data.neg_()
    assert error(plain, fast.eval(), inputs) < 0.03


def test_gradients_are_those_of_float32(layers):
    inputs = torch.randn(3, 64)
    torch.testing.assert_close(
        *(torch.autograd.grad(f(inputs).sin().sum(), f.weight) for f in layers)
    )


@pytest.mark.parametrize(
    ("library", "name"),
    [
        ("quantized", "embedding_bag_byte_prepack"),
        ("onednn", "qlinear_prepack"),
        ("onednn", "qlinear_pointwise"),
    ],
)
@pytest.mark.parametrize("fault", ["missing", "other arguments", "other result"])
def test_a_torch_without_an_operation_multiplies_in_float32(
    layers, monkeypatch, request, library, name, fault
):
    real = getattr(torch.ops, library)
    names = "embedding_bag_byte_prepack", "qlinear_prepack", "qlinear_pointwise"
    operations = {n: getattr(real, n) for n in names if n != name and hasattr(real, n)}
    if fault == "other arguments":
        operations[name] = lambda *arguments: getattr(real, name)(*arguments, 1, 2, 3)
    elif fault == "other result":
        operations[name] = lambda first, *rest: getattr(real, name)(first * 0, *rest)
    monkeypatch.setattr(torch.ops, library, SimpleNamespace(**operations))
    int8.has_int8.cache_clear()
    request.addfinalizer(int8.has_int8.cache_clear)
    assert error(*layers, torch.randn(3, 64)) == 0
