// What leans on Streamlit's internals: see internals.py.

const streamlit = {
  // Streamlit reruns on `popstate`, with the page and the parameters that it finds in the URL.
  rerun: () => dispatchEvent(new PopStateEvent("popstate")),
  isRunning: () => !document.querySelector('[data-test-script-state="notRunning"]'),
  scrolled: () => document.querySelector('[data-testid="stMain"]')?.scrollTop ?? 0,
  scrollToTop: () => document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0),
};
