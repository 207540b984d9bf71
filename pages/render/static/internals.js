// What leans on Streamlit's internals: see internals.py. This file is put before view.js.

const streamlit = {
  // Streamlit reruns on `popstate`, with the page and the parameters that it finds in the URL.
  rerun: () => dispatchEvent(new PopStateEvent("popstate")),
  scrollToTop: () => document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0),
};
