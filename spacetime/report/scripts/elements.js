// Making elements. Text goes in as text, so a user's names are never read as markup.

function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
