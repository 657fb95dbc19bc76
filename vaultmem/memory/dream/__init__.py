"""The consolidation pass. It looks only at memories that changed or fell due since this machine last dreamt."""
