"""Student's draws, against SciPy's law."""

import numpy as np
from scipy import stats

from aiprior.sampling.normal import student_draws


def test_students_draws_follow_his_law_at_each_freedom():
    freedom = np.array([[1], [2.5], [7], [1000]])
    draws = student_draws(freedom, (4, 20_000), np.random.default_rng(0))
    for nu, each in zip(freedom[:, 0], draws, strict=True):
        assert stats.kstest(each, stats.t(nu).cdf).pvalue > 0.001
