//! Text that came from outside.

use std::borrow::Cow;
use std::ops::Deref;

/// A string that borrows from the request or reply that it came in, where it can.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Text<'_> {
    pub fn owned(text: &str) -> Text<'static> {
        Text(Cow::Owned(text.to_owned()))
    }

    pub fn to_static(&self) -> Text<'static> {
        Text::owned(self)
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Text from outside, cut to one short line so that it can stand in a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 256;
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut line: String = chars.by_ref().take(LONGEST).collect();
    if chars.next().is_some() {
        line.push_str("...");
    }
    line
}
