r"""A convolutional network keeps growing after it fits its data.

Without regularisation, once the training error is $0$, the norm of the weights grows and the
training loss falls. The validation loss rises, and yet the validation error goes on falling slowly.

The paper only observes this, and its figures are lost in our copy. Ours is an experiment at small
scale: eight $3 \times 3$ filters, pooling and a softmax layer, trained with momentum on $200$ of
$1797$ handwritten digits (E. Alpaydin, UCI repository). It is five finite runs in floats. The
error moves by about a point in a hundred, so it is judged by its mean over the seeds.
"""

from functools import cache
from statistics import fmean

from verify.claims import Claim, Curve, Plot, all_of, contradicted, inconclusive, supported
from verify.extensions import convnet

EPOCHS = 1000
REACH = {
    "span": f"epochs 1 to {EPOCHS}",
    "digits": 15,
    "dynamics": "SGD with momentum, finite float runs",
}

claim = Claim(
    "experiment-deep-network",
    source="Section 4.2",
    mark="empirical",
    assumes=[],
    search=False,
    on_request=True,
)


@cache
def runs():
    return [convnet.train(seed, EPOCHS) for seed in range(5)]


def moves(histories, quantity, way, on_average=False):
    if any(len(history.fitted) < 2 for history in histories):
        return inconclusive("a run did not reach training error 0 in time", **REACH)
    ends = [[getattr(h.fitted[k], quantity) for k in (0, -1)] for h in histories]
    sign = {"rises": 1, "falls": -1}[way]
    count = sum(sign * (last - first) > 0 for first, last in ends)
    first, last = map(fmean, zip(*ends, strict=True))
    holds = sign * (last - first) > 0 if on_average else count == len(ends)
    return (supported if holds else contradicted)(
        f"after the fit, the {quantity.replace('_', ' ')} {way} for {count} of {len(ends)} seeds, "
        f"and its mean goes from {first:.3g} to {last:.3g}",
        **REACH,
    )


@claim.check
def the_norm_grows_and_the_training_loss_falls():
    return all_of(moves(runs(), "norm", "rises"), moves(runs(), "train_loss", "falls"))


@claim.check
def the_validation_loss_rises():
    return moves(runs(), "validation_loss", "rises")


@claim.check
def the_validation_error_falls():
    return moves(runs(), "validation_error", "falls", on_average=True)


@claim.control
def the_norm_grows_under_weight_decay_too():
    return moves([convnet.train(0, 300, weight_decay=0.003)], "norm", "rises")


def plot(title, quantities, caption, y_scale="linear"):
    epochs, curves = [record.epoch for record in runs()[0].records], []
    for quantity in quantities:
        name = quantity.replace("_", " ")
        values = [[getattr(r, quantity) for r in history.records] for history in runs()]
        curves += [
            Curve(f"{name}, mean", epochs, list(map(fmean, zip(*values, strict=True)))),
            Curve(f"{name}, least", epochs, list(map(min, *values)), "dashed"),
            Curve(f"{name}, most", epochs, list(map(max, *values)), "dashed"),
        ]
    drawn = Plot(title, "epoch", title.lower(), curves, caption, "log", y_scale)
    return drawn.on("200 handwritten digits, a convolutional network, five seeds")


@claim.plot()
def the_weight_norm():
    return plot("Weight norm", ["norm"], "The norm of all the weights grows ever more slowly.")


@claim.plot()
def the_losses():
    caption = "The validation loss turns upwards while the training loss falls."
    return plot("Mean loss", ["train_loss", "validation_loss"], caption, "log")


@claim.plot()
def the_errors():
    caption = "The share of images misread. An error of $0$ is off the scale."
    return plot("Error", ["train_error", "validation_error"], caption, "log")
