import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from shoal import CertifiedClassifier, CertifiedRegressor

pytestmark = pytest.mark.filterwarnings("ignore::shoal.FindingWarning")
QUICK = {"budget": 0.1, "options": {"device": "cpu"}}


@parametrize_with_checks([CertifiedClassifier(**QUICK), CertifiedRegressor(**QUICK)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_frame_keeps_its_categories_and_many_numbers_stay_classes():
    random = np.random.default_rng(0)
    labels = random.integers(0, 25, 1500) * 10
    rows = pd.DataFrame(
        {
            "kind": [chr(97 + label // 10) * 3 + "um" for label in labels],
            "noise": random.random(1500),
        }
    )
    fitted = pickle.loads(pickle.dumps(CertifiedClassifier(budget=2).fit(rows, labels)))
    assert fitted.certificate_ < 0.05 and len(fitted.class_certificates_) == 25
    assert (fitted.predict(rows) == labels).all()
    assert (fitted.classes_[fitted.predict_proba(rows).argmax(1)] == labels).all()


def test_the_warning_about_earlier_steps_is_where_a_user_reads():
    for estimator in (CertifiedClassifier, CertifiedRegressor):
        assert "voids the certificate" in estimator.__doc__
