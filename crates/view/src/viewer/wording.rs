//! What the viewer calls the settings that errors and notes mention.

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
