// What leans on Streamlit's internals: see internals.py.

const streamlit = {
  // Streamlit reruns on `popstate`, with the page and the parameters that it finds in the URL.
  rerun: () => dispatchEvent(new PopStateEvent("popstate")),
  isRunning: () => !document.querySelector('[data-test-script-state="notRunning"]'),
  // Dialogs and menus lie outside the element that says whether the theme is light or dark.
  shareColourScheme() {
    const { colorScheme } = getComputedStyle(document.querySelector(".stApp"));
    if (document.body.style.colorScheme !== colorScheme) document.body.style.colorScheme = colorScheme;
  },
  scrolled: () => document.querySelector('[data-testid="stMain"]')?.scrollTop ?? 0,
  scrollToTop: () => document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0),
};
