"""The specialist words of a result, explained where they are used."""

import re

TERMS = {
    "points": "Percentage points. From 20% to 21% is one point.",
    "held-out": "Rows kept back from a model, so that it is judged on what it never saw.",
    "validation rows": "The part of the training rows on which settings are chosen.",
    "MAE": "Mean absolute error: how far off an estimate is, on average.",
    "RMSE": "Root mean square error. Like the mean error, but large misses weigh more.",
    "MSE": "Mean square error: the RMSE squared.",
    "R²": "The share of the variation that is explained: 1 is perfect, 0 no better than the mean.",
    "90% interval": "A band around the estimate that should hold nine readings in ten.",
    "95% interval": "Where the true figure probably lies, given the luck of rows and seeds.",
    "training mean": "Always guessing the average. A model must beat this to be of any use.",
    "Ridge": "A linear regression, as a simple rival.",
    "Trees": "Gradient-boosted decision trees, as a simple rival.",
    "PCA": "Principal component analysis: the few mixes of channels that hold most variation.",
    "LSTM": "A neural network that remembers the last rows.",
    "MLP": "A plain neural network.",
    "DBN": "A deep belief network: a neural network pretrained layer by layer.",
    "epoch": "One pass of learning through the training rows.",
    "seeds": "Repeats of the training from different random starts.",
    "Loss_u": "The error against the logged target, which a network learns to reduce.",
    "Loss_r": "The error against flow \N{MULTIPLICATION SIGN} concentration.",
    "PALF": "The physics-assisted loss, Loss_u plus λ times Loss_r. A PA- model learns by it.",
    "Lasso": "A linear regression that drops the channels it can do without.",
    "MIC": "Maximal information coefficient: dependence of any shape, from 0 to 1.",
    "RReliefF": "Scores a channel by whether similar rows differ in it when their targets differ.",
    "AR": "Autoregression: a forecast from a weighted sum of the last readings.",
    "ESN": "An echo state network, or reservoir. The corr-ESN gives spikes little weight.",
    "metered": "Worked out from the flow and the density in the pipeline, as soil in situ.",
    "corrected": "Metered after taking out a gauge's known error, a spike or a dropout.",
    "sensor estimate": "Metered with a density told from the other instruments, "
    "while the gauge was dead or frozen.",
    "spud change": "The pause in which the spud carriage is drawn back for the next steps.",
    "deposit velocity": "The flow velocity below which sand settles in the pipe.",
    "clear water": "Pumping with no soil in the pipe, when a sound gauge reads water's density.",
    "unlogged": "Time for which the log has no rows, or only blank ones.",
    "unmetered": "Time with rows, but with no density or no flow to work out a volume from.",
}


def terms_in(text: str) -> dict[str, str]:
    return {
        term[0].upper() + term[1:]: meaning
        for term, meaning in TERMS.items()
        if re.search(rf"\b[{term[0]}{term[0].upper()}]{re.escape(term[1:])}\b", text)
    }
