"""Templates, styles and scripts, and all that touches Streamlit's internals."""
