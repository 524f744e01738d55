//! Words the library's errors and notes for the viewer, by naming each setting as the viewer's user knows it.

use gigalife_core::{Message, Setting};

pub fn worded(message: &Message) -> String {
    message.worded(|setting| match setting {
        Setting::CpuEngine => "the cpu engine".into(),
        Setting::KeepStates => "the keep-states option".into(),
        Setting::Invert => "the invert option".into(),
        Setting::RuleFile(path) => format!("the rule {path}"),
        other => other.to_string(),
    })
}
