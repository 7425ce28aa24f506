//! The one place that tells absence, denial and failure apart: the host reports them all as text.

use crate::model::fault::{Cause, LookupError};
use crate::model::kinds::Kind;
use crate::model::text::excerpt;

pub fn from_host(kind: Kind, text: &str) -> LookupError {
    // The host may append a backtrace, and the order matters: an object can be named "forbidden".
    let text = text.split("Stack backtrace").next().unwrap_or_default().trim();
    let says = |phrase: &str| text.contains(phrase);
    let cause = if says(&format!("Cannot find {kind} named")) {
        Cause::NoSuchObject
    } else if says("has not been granted access to Kubernetes") {
        Cause::NotGranted
    } else if says("forbidden") || says("Forbidden") {
        Cause::Forbidden { plural: excerpt(kind.plural) }
    } else if says("Cannot find resource")
        || says("error finding resource") && ["404", "NotFound", "not found", "not find"].into_iter().any(says)
    {
        Cause::NoSuchKind
    } else {
        Cause::Failed(excerpt(text))
    };
    LookupError::new(kind, cause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::kinds::{KRUISE_BUDGETS, POD};

    #[test]
    fn host_errors_are_told_apart() {
        let [kruise, _] = KRUISE_BUDGETS;
        let discovery = "error finding resource policy.kruise.io/v1beta1 / PodUnavailableBudget";
        let cases = [
            (
                POD,
                "Cannot find v1/Pod named 'forbidden' inside of namespace 'Some(\"a\")'".to_owned(),
                Cause::NoSuchObject,
            ),
            (POD, "Policy has not been granted access to Kubernetes v1/Pod resources.".to_owned(), Cause::NotGranted),
            (POD, "ApiError: pods \"a\" is forbidden: User".to_owned(), Cause::Forbidden { plural: "pods".to_owned() }),
            (POD, "timed out\n\nStack backtrace:\n 0: forbidden".to_owned(), Cause::Failed("timed out".to_owned())),
            (
                kruise,
                "Cannot find resource policy.kruise.io/v1beta1/PodUnavailableBudget".to_owned(),
                Cause::NoSuchKind,
            ),
            (kruise, format!("{discovery}: ApiError: 404 page not found"), Cause::NoSuchKind),
            (
                kruise,
                format!("{discovery}: connection refused"),
                Cause::Failed(format!("{discovery}: connection refused")),
            ),
        ];
        for (kind, text, cause) in cases {
            assert_eq!(from_host(kind, &text).cause, cause, "{text}");
        }
    }
}
