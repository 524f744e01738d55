//! The warnings and remarks of a pattern or a universe. Each is kept both as a [`Message`] and as a plain string, so
//! that the public `notes()` methods can return borrowed strings.

use gigalife_core::Message;

#[derive(Clone, Debug, Default)]
pub struct Notes {
    messages: Vec<Message>,
    texts: Vec<String>,
}

impl Notes {
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    pub fn push(&mut self, note: Message) {
        self.extend([note]);
    }

    pub fn extend(&mut self, notes: impl IntoIterator<Item = Message>) {
        self.messages.extend(notes);
        self.texts.extend(self.messages[self.texts.len()..].iter().map(Message::to_string));
    }

    pub fn prepend(&mut self, notes: Vec<Message>) {
        self.texts.splice(0..0, notes.iter().map(Message::to_string));
        self.messages.splice(0..0, notes);
    }
}

impl From<Vec<Message>> for Notes {
    fn from(messages: Vec<Message>) -> Self {
        Self { texts: messages.iter().map(Message::to_string).collect(), messages }
    }
}
