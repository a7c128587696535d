# Rasa's REST webhook at its usual address; it also replies to a message that is not text.
rasa_medqa.channels.RestChannel:
# Photos, as a multipart form.
rasa_medqa.channels.UploadChannel:
