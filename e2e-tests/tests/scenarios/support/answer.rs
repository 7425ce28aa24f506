//! Assertions on what the module answered and did.

use kubectl_guard::{Evaluation, ListQuery, Lookup};

pub struct Answer(pub Evaluation);

impl Answer {
    /// Admitted, with no warning.
    #[track_caller]
    pub fn passes(&self) -> &Self {
        let response = &self.0.response;
        assert!(response.accepted && response.warnings.is_empty(), "expected a clean pass: {response:?}");
        self
    }

    #[track_caller]
    pub fn warns(&self, fragment: &str) -> &Self {
        assert!(self.0.response.accepted, "expected a pass with a warning: {:?}", self.0.response);
        self.says(fragment)
    }

    /// Refused with the code that drain tools retry.
    #[track_caller]
    pub fn not_now(&self, fragment: &str) -> &Self {
        self.refused(429).says(fragment)
    }

    #[track_caller]
    pub fn bad_request(&self, fragment: &str) -> &Self {
        self.refused(400).says(fragment)
    }

    #[track_caller]
    fn refused(&self, code: u16) -> &Self {
        let response = &self.0.response;
        assert_eq!((response.accepted, response.code), (false, Some(code)), "{response:?}");
        self
    }

    /// The refusal, or else the warnings.
    pub fn text(&self) -> String {
        self.0.response.message.clone().unwrap_or_else(|| self.0.response.warnings.join("\n"))
    }

    #[track_caller]
    pub fn says(&self, fragment: &str) -> &Self {
        assert!(self.text().contains(fragment), "expected {fragment:?} in {:?}", self.text());
        self
    }

    /// Neither in the response nor in the log.
    #[track_caller]
    pub fn never_says(&self, fragment: &str) -> &Self {
        let output = format!("{:?} {:?}", self.0.response, self.0.logs);
        assert!(!output.contains(fragment), "found {fragment:?} in {output}");
        self
    }

    pub fn lookups(&self) -> Vec<&Lookup> {
        self.0.host_calls.iter().map(|call| &call.lookup).collect()
    }

    pub fn lists(&self) -> Vec<&ListQuery> {
        let lookups = self.lookups().into_iter();
        lookups.filter_map(|lookup| if let Lookup::List(query) = lookup { Some(query) } else { None }).collect()
    }

    #[track_caller]
    pub fn without_lookups(&self) -> &Self {
        assert!(self.lookups().is_empty(), "expected no lookup: {:?}", self.lookups());
        self
    }

    #[track_caller]
    pub fn without_lists(&self) -> &Self {
        assert!(self.lists().is_empty(), "expected no list: {:?}", self.lists());
        self
    }
}
