//! Facts about a body that more than one pass needs. Each is computed afresh when it is wanted.
