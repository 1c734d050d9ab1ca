"""Classic loop kernels, in the loop orders of PolyBench, and Harris's corner detector."""

from collections.abc import Callable
from functools import reduce

from benchmarks.loops.nest import Array, Index, Nest, Number

TIME_STEPS = 10
ALPHA, BETA = 1.5, 0.5


def window_sum(image: Array, row: Index, column: Index) -> Number:
    window = (image[row + down, column + right] for down in (-1, 0, 1) for right in (-1, 0, 1))
    return reduce(Number.__add__, window)


def gemm(n: Nest) -> None:
    out, left, right = n.take(2, 2, 2)
    for i in n.loop():
        for j in n.loop():
            out[i, j] *= BETA
        for k, j in n.grid():
            out[i, j] += ALPHA * left[i, k] * right[k, j]


def two_products(n: Nest) -> None:
    out, first, second, third = n.take(2, 2, 2, 2)
    between = n.temporary(2)
    for i, j in n.grid():
        between[i, j] = 0
        for k in n.loop():
            between[i, j] += ALPHA * first[i, k] * second[k, j]
    for i, j in n.grid():
        out[i, j] *= BETA
        for k in n.loop():
            out[i, j] += between[i, k] * third[k, j]


def atax(n: Nest) -> None:
    out, matrix, x = n.take(1, 2, 1)
    between = n.temporary(1)
    for i in n.loop():
        out[i] = 0
    for i in n.loop():
        between[i] = 0
        for j in n.loop():
            between[i] += matrix[i, j] * x[j]
        for j in n.loop():
            out[j] += matrix[i, j] * between[i]


def bicg(n: Nest) -> None:
    columns, rows, matrix, x, y = n.take(1, 1, 2, 1, 1)
    for i in n.loop():
        columns[i] = 0
    for i in n.loop():
        rows[i] = 0
        for j in n.loop():
            columns[j] += y[i] * matrix[i, j]
            rows[i] += matrix[i, j] * x[j]


def mvt(n: Nest) -> None:
    rows, columns, matrix, x, y = n.take(1, 1, 2, 1, 1)
    for i, j in n.grid():
        rows[i] += matrix[i, j] * x[j]
    for i, j in n.grid():
        columns[i] += matrix[j, i] * y[j]


def gemver(n: Nest) -> None:
    matrix, x, out, u1, v1, u2, v2, y, z = n.take(2, *[1] * 8)
    for i, j in n.grid():
        matrix[i, j] = matrix[i, j] + u1[i] * v1[j] + u2[i] * v2[j]
    for i, j in n.grid():
        x[i] += BETA * matrix[j, i] * y[j]
    for i in n.loop():
        x[i] += z[i]
    for i, j in n.grid():
        out[i] += ALPHA * matrix[i, j] * x[j]


def syrk(n: Nest) -> None:
    out, matrix = n.take(2, 2)
    for i in n.loop():
        for j in n.loop(stop=i + 1):
            out[i, j] *= BETA
        for k in n.loop():
            for j in n.loop(stop=i + 1):
                out[i, j] += ALPHA * matrix[i, k] * matrix[j, k]


def trmm(n: Nest) -> None:
    out, triangle = n.take(2, 2)
    for i, j in n.grid():
        for k in n.loop(i + 1):
            out[i, j] += triangle[k, i] * out[k, j]
        out[i, j] *= BETA


def jacobi_2d(n: Nest) -> None:
    even, odd = n.take(2, 2)
    for _ in n.loop(stop=TIME_STEPS):
        for old, new in ((even, odd), (odd, even)):
            for i, j in n.grid(margin=1):
                new[i, j] = 0.2 * (old[i, j] + old[i, j - 1] + old[i, j + 1] + old[i + 1, j] + old[i - 1, j])


def heat_3d(n: Nest) -> None:
    even, odd = n.take(3, 3)
    for _ in n.loop(stop=TIME_STEPS):
        for old, new in ((even, odd), (odd, even)):
            for i, j, k in n.grid(3, margin=1):
                around = old[i - 1, j, k] + old[i + 1, j, k] + old[i, j - 1, k] + old[i, j + 1, k]
                new[i, j, k] = 0.25 * old[i, j, k] + 0.125 * (around + old[i, j, k - 1] + old[i, j, k + 1])


def seidel_2d(n: Nest) -> None:
    (field,) = n.take(2)
    for _ in n.loop(stop=TIME_STEPS):
        for i, j in n.grid(margin=1):
            field[i, j] = window_sum(field, i, j) / 9


def fdtd_2d(n: Nest) -> None:
    ex, ey, hz, source = n.take(2, 2, 2, 1)
    for t in n.loop(stop=min(TIME_STEPS, n.size)):
        for j in n.loop():
            ey[0, j] = source[t]
        for i in n.loop(1):
            for j in n.loop():
                ey[i, j] -= 0.5 * (hz[i, j] - hz[i - 1, j])
        for i in n.loop():
            for j in n.loop(1):
                ex[i, j] -= 0.5 * (hz[i, j] - hz[i, j - 1])
        for i in n.loop(stop=n.size - 1):
            for j in n.loop(stop=n.size - 1):
                hz[i, j] -= 0.7 * (ex[i, j + 1] - ex[i, j] + ey[i + 1, j] - ey[i, j])


def covariance(n: Nest) -> None:
    out, samples = n.take(2, 2)
    mean = n.temporary(1)
    for j in n.loop():
        mean[j] = 0
        for i in n.loop():
            mean[j] += samples[i, j]
        mean[j] /= n.size
    for i, j in n.grid():
        samples[i, j] -= mean[j]
    for i in n.loop():
        for j in n.loop(i):
            out[i, j] = 0
            for k in n.loop():
                out[i, j] += samples[k, i] * samples[k, j]
            out[i, j] /= n.size
            out[j, i] = out[i, j]


def doitgen(n: Nest) -> None:
    cube, matrix = n.take(3, 2)
    row = n.temporary(1)
    for i, j in n.grid():
        for p in n.loop():
            row[p] = 0
            for k in n.loop():
                row[p] += cube[i, j, k] * matrix[k, p]
        for p in n.loop():
            cube[i, j, p] = row[p]


def floyd_warshall(n: Nest) -> None:
    distance, edges = n.take(2, 2)
    for i, j in n.grid():
        distance[i, j] = edges[i, j] * edges[i, j]
    for k, i, j in n.grid(3):
        distance[i, j] = distance[i, j].or_less(distance[i, k] + distance[k, j])


def harris(n: Nest) -> None:
    out, image = n.take(2, 2)
    dx, dy, xx, xy, yy = (n.temporary(2) for _ in range(5))
    for i, j in n.grid(margin=1):
        top, middle, bottom = (image[i + down, j + 1] - image[i + down, j - 1] for down in (-1, 0, 1))
        dx[i, j] = top + 2 * middle + bottom
    for i, j in n.grid(margin=1):
        left, middle, right = (image[i + 1, j + across] - image[i - 1, j + across] for across in (-1, 0, 1))
        dy[i, j] = left + 2 * middle + right
    for product, first, second in ((xx, dx, dx), (xy, dx, dy), (yy, dy, dy)):
        for i, j in n.grid(margin=1):
            product[i, j] = first[i, j] * second[i, j]
    for i, j in n.grid(margin=2):
        a, b, c = (window_sum(product, i, j) for product in (xx, xy, yy))
        out[i, j] = a * c - b * b - 0.04 * (a + c) * (a + c)


# With the size at which each is timed.
KERNELS: dict[str, tuple[Callable[[Nest], None], int]] = {
    "gemm": (gemm, 500),
    "2mm": (two_products, 400),
    "atax": (atax, 1500),
    "bicg": (bicg, 1500),
    "mvt": (mvt, 1500),
    "gemver": (gemver, 1500),
    "syrk": (syrk, 500),
    "trmm": (trmm, 500),
    "jacobi-2d": (jacobi_2d, 700),
    "heat-3d": (heat_3d, 80),
    "seidel-2d": (seidel_2d, 500),
    "fdtd-2d": (fdtd_2d, 700),
    "covariance": (covariance, 500),
    "doitgen": (doitgen, 90),
    "floyd-warshall": (floyd_warshall, 400),
    "harris": (harris, 1000),
}


def record(name: str, size: int | None = None) -> Nest:
    kernel, usual = KERNELS[name]
    nest = Nest(size or usual)
    kernel(nest)
    return nest
