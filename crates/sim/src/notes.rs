//! The notes of a pattern or a universe, kept both as messages and as the plain strings that `notes()` lends out.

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
