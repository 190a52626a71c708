import numpy
import torch

from mrp_parser.networks.transition.recurrence import SharedWeights, Table

PARENTS = [[0, 1], [2, 2, 0], [6, 3], [7, 8, 8, 1]]


def test_gradients_equal_those_of_plain_autograd():
    torch.manual_seed(0)
    layer, first = torch.nn.Linear(3, 3), torch.randn(2, 3, requires_grad=True)
    leaves, wanted = [first, layer.weight, layer.bias], numpy.array([12, 9, 9, 4, 0])

    rows = first
    for parents in PARENTS:
        rows = torch.cat([rows, layer(rows[parents]).tanh()])
    expected = torch.autograd.grad(rows[wanted].square().sum(), leaves)

    table, linear, size = Table(first), SharedWeights(), 2
    for parents in PARENTS:
        ids = numpy.arange(size, size := size + len(parents))
        table.write(ids, linear(layer, table.read(numpy.array(parents))).tanh())
    torch.testing.assert_close(table.read(wanted), rows[wanted])
    found = torch.autograd.grad(table.read(wanted).square().sum(), leaves)
    torch.testing.assert_close(found, expected)


def test_a_matrix_of_ids_reads_sums():
    first, ids = torch.randn(4, 3, requires_grad=True), numpy.array([[0, 3], [3, 3], [1, 0]])
    sums = Table(first).read(ids), first[ids].sum(1)
    torch.testing.assert_close(*sums)
    torch.testing.assert_close(*(torch.autograd.grad(s.square().sum(), first) for s in sums))
