"""`certify` as scikit-learn's estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from shoal._tables import Data, is_frame
from shoal._workflows import certify

SHARED_TEXT = """

    **A step that is fitted on all the rows before this one voids the certificate**: a scaler, an
    imputer, an encoder or a choice of features, in a Pipeline too. Give it the raw table, since it
    does all that on rows that the bound does not count. If a search such as GridSearchCV picks
    among G fits, give options={"candidates": G}.

    budget, delta : as for `shoal.certify`
    random_state : int, which fixes the split and the training
    options : a dict of further options of `shoal.certify`

    After `fit`, `certificate_` is the bound, and printing `outcome_` gives the model card.
    """


class _Certified(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        *,
        budget: float = 30,
        delta: float = 0.05,
        random_state: int | None = 0,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.budget = budget
        self.delta = delta
        self.random_state = random_state
        self.options = options

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _rows(self, rows: Data, *, reset: bool) -> Data:
        """A frame keeps its categories and dates."""
        if is_frame(rows):
            return validate_data(self, rows, reset=reset, skip_check_array=True)
        return validate_data(
            self,
            rows,
            reset=reset,
            accept_sparse="csr",
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )

    def _targets(self, y: Any, dtype: Any) -> NDArray[Any]:
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        targets: NDArray[Any] = column_or_1d(
            check_array(y, ensure_2d=False, dtype=dtype), warn=True
        )
        return targets

    def _certify(self, rows: Data, targets: Any, name: object, **own: Any) -> None:
        rows = self._rows(rows, reset=True)
        check_consistent_length(rows, targets)
        # No test rows by default, since a scikit-learn user holds out rows of their own.
        options = {
            "test_fraction": 0,
            "budget": self.budget,
            "delta": self.delta,
            "seed": self.random_state,
        }
        labels = pd.Series(targets, name=name if isinstance(name, str) else None)
        self.outcome_ = certify((rows, labels), **options | own | (self.options or {}))
        self.certificate_ = self.outcome_.certificate


class CertifiedClassifier(ClassifierMixin, _Certified):  # type: ignore[misc]
    __doc__ = "A classifier with a proved limit on its error rate, also by class." + SHARED_TEXT

    def fit(self, X: Data, y: Any) -> Self:  # noqa: N803
        targets = self._targets(y, None)
        check_classification_targets(targets)
        classes, codes = np.unique(targets, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has one class. Give rows of two or more.")
        # As words, so that no label is taken for a quantity or for another's spelling.
        names = [str(label).strip() for label in classes]
        if len(set(names) - {""}) < len(names):
            raise ValueError("some labels are blank, or differ only by spaces. Rename them.")
        words = pd.Categorical.from_codes(codes, pd.Index(names))
        self._certify(X, words, getattr(y, "name", None), task="classification", spellings="keep")
        self.classes_ = classes
        known = self.outcome_.result["data"]["classes"]
        self._columns = [known.index(name) for name in names]
        bounds = {str(label): bound for label, bound in self.outcome_.class_certificates.items()}
        self.class_certificates_ = {
            label: bounds[name]
            for label, name in zip(classes.tolist(), names, strict=True)
            if name in bounds
        }
        return self

    def predict(self, X: Data) -> NDArray[Any]:  # noqa: N803
        check_is_fitted(self)
        answers = self.outcome_._predict(self._rows(X, reset=False), {})[0]
        labels: NDArray[Any] = self.classes_[np.argsort(self._columns)[answers.astype(int)]]
        return labels

    def predict_proba(self, X: Data) -> NDArray[np.float64]:  # noqa: N803
        """No certificate covers these."""
        check_is_fitted(self)
        return self.outcome_.predict_proba(self._rows(X, reset=False))[:, self._columns]


class CertifiedRegressor(RegressorMixin, _Certified):  # type: ignore[misc]
    __doc__ = (
        'A regressor with a proved limit on its capped loss, or with options={"tolerance": E} on '
        "the share of rows that are off by more than E." + SHARED_TEXT
    )

    def fit(self, X: Data, y: Any) -> Self:  # noqa: N803
        self._certify(X, self._targets(y, np.float64), getattr(y, "name", None), task="regression")
        return self

    def predict(self, X: Data) -> NDArray[np.float64]:  # noqa: N803
        check_is_fitted(self)
        return self.outcome_.predict(self._rows(X, reset=False))
